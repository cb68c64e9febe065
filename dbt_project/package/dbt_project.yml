name: sortyard
version: "0.2.0"
require-dbt-version: [">=1.12.0", "<2.0.0"]

macro-paths: [macros]

on-run-start: "{{ sortyard.open_warehouse() }}"
on-run-end: "{{ sortyard.create_fit_views() }}"
