models:
  - name: penguins
    description: One row per penguin, those with missing measurements included.
    data_tests:
      - sortyard.unique_key:
          arguments: {columns: [penguin_id]}
    columns:
      - name: penguin_id
        description: Its row number in the file.
