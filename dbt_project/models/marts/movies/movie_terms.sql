with weights as (
    {{ sortyard.fit_tf_idf(
        sortyard.portable(ref('movie_label_counts')), ref('movie_label_fit').include(database=false)
    ) }}
)

select
    document_id as movie_id,
    term,
    term_count,
    -- The last bits of a parallel sum differ from one query to the next.
    round(tf_idf, 10) as tf_idf
from weights
