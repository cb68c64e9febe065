select
    films.movie_id,
    films.title,
    films.release_date,
    films.release_year,
    films.runtime_minutes,
    films.box_office_revenue,
    array_to_string(films.languages, ', ') as languages,
    array_to_string(films.countries, ', ') as countries,
    films.freebase_id,
    films.has_metadata,
    plots.plot
from {{ sortyard.portable(source('movies', 'plots')) }} as plots
inner join {{ sortyard.portable(ref('int_movies__films')) }} as films using (movie_id)
