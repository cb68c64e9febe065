{{ sortyard.explain_label(ref('movie_label_fit'), parameter='plot', label='genre') }}
