{{ sortyard.document_topics(ref('lego_topic_mixtures'), ref('lego_topics'), key='set_id') }}
