models:
  - name: penguin_cluster_settings
    description: One row with the settings of k-means on the bills.
    config:
      meta:
        sortyard:
          features: [bill_length_mm, bill_depth_mm]
          outcome: species
          k: 3
          # Both are millimetres, and tidyclust's published result is unscaled.
          scaling: none
          sweep: true
          overrides: "{{ var('penguin_clusters', {}) | as_native }}"

  - name: penguin_body_cluster_settings
    description: One row with the settings of k-means on all four measurements, scaled.
    config:
      meta:
        sortyard:
          features: [bill_length_mm, bill_depth_mm, flipper_length_mm, body_mass_g]
          outcome: species
          k: 3
          overrides: "{{ var('penguin_body_clusters', {}) | as_native }}"
