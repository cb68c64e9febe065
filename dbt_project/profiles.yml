sortyard:
  target: local
  outputs:
    local:
      type: duckdb
      # The default is where `sortyard load` puts the file when it is run from the folder above.
      path: "{{ env_var('SORTYARD_DB', '../sortyard.duckdb') }}"
      threads: 2
      config_options:
        # BI drivers bundle older releases of DuckDB. This counts only when the file is created.
        storage_compatibility_version: v1.4.0
        autoinstall_known_extensions: false
