{{ sortyard.selection(ref('lego_topic_sweep')) }}
