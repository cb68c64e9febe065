# The views over all of a project's models. `select` reads each model's table of fits or checks.
sortyard_fits:
  description: One row per fit ever made, with its reason, settings, data fingerprint and scores.
  select: >
    * exclude (scores),
    (select cast(json_group_object(score.split || '_' || score.metric, score.value) as varchar)
    from unnest(scores) as found (score)) as scores
  columns: [model_name, fit_id, fitted_at: When it was made (UTC)., reason: Why it was made.,
    settings: Those that decide what it learns (JSON)., fingerprint: A digest of its input.,
    row_count: Keys in its input., duration_seconds: How long it took., scores: By split and metric (JSON).,
    kind: "topics, clusters or labels."]

sortyard_scores:
  description: One row per fit, split and metric, as measured when the fit was made.
  select: fit_id, unnest(scores, recursive := true)
  columns: [model_name, fit_id, split, metric, value]

sortyard_lineage:
  description: One row per fit and id of a topic or cluster.
  select: fit_id, unnest(lineage, recursive := true)
  columns: [model_name, fit_id, id: Of the topic or cluster., event: "continued, new or retired.",
    similarity: "To its nearest match in the other fit, from 0 to 1."]

sortyard_drift:
  description: One row per build, model and measure of how far its input had moved since its fit.
  of: checks
  select: >
    * exclude (drift), unnest(drift, recursive := true), check_id = max(check_id) over () as is_latest
  columns: [model_name, metric, value, refit_above: The value that causes a refit.,
    training_value: The quantity at the fit., new_value: The same in the new rows.,
    new_row_count: Rows added or edited since the fit., refresh_id: Null for a run of plain dbt.,
    checked_at: When it was measured (UTC)., fit_id: The fit that stood after that build.,
    refit_reason: Why that build made a new fit; null if it made none.,
    is_latest: Whether it is from the model's last build.]
