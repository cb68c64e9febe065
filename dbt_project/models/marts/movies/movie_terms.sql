with weights as (
    {{ sortyard.fit_tf_idf(
        sortyard.portable(ref('movie_label_counts')), ref('movie_label_fit').include(database=false)
    ) }}
)

select
    document_id as movie_id,
    term,
    term_count,
    tf_idf
from weights
