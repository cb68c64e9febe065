-- The sweep is on for its own sake, so the fit waits for it only if k is automatic.
{{ sortyard.recommended_k(ref('lego_topic_sweep') if var('lego_topics').get('k') == 'auto') }}
