models:
  - name: penguins
    description: One row per penguin, those with missing measurements included.
    data_tests:
      - sortyard.unique_key:
          arguments: {columns: [penguin_id]}
    columns:
      - {name: penguin_id, description: Its row number in the file.}
      - {name: species, description: Adelie or Chinstrap or Gentoo.}
      - {name: island, description: Where it was observed.}
      - {name: bill_length_mm, description: The length of the bill's upper ridge.}
      - {name: bill_depth_mm, description: The bill's height.}
      - {name: flipper_length_mm, description: The length of a flipper.}
      - {name: body_mass_g, description: Its weight.}
      - {name: sex, description: Null if it was not recorded.}
      - {name: study_year, description: When it was observed.}
