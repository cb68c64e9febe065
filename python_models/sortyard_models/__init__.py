"""Topic, cluster and label models: Arrow tables in, Arrow tables out."""
