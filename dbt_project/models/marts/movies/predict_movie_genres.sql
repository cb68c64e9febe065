{{ sortyard.predict_labels(ref('movie_label_fit'), parameter='plot', label='genre') }}
