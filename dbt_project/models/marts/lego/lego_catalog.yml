models:
  - name: lego_sets
    description: One row per set, with its theme at three levels.
    data_tests:
      - sortyard.unique_key:
          arguments: {columns: [set_id]}
    columns:
      - {name: listed_piece_count, description: The number of pieces that the publisher lists.}
      - {name: piece_count, description: The pieces that count in the chosen corpus.}
      - {name: set_id, description: "{{ doc('set_id') }}"}
      - {name: set_name, description: "{{ doc('set_name') }}"}
      - {name: release_year, description: "{{ doc('release_year') }}"}
      - {name: theme_id, description: "{{ doc('theme_id') }}"}
      - {name: theme_name, description: "{{ doc('theme_name') }}"}
      - {name: parent_theme_id, description: The theme one level up.}
      - {name: parent_theme_name, description: "{{ doc('parent_theme_name') }}"}
      - {name: root_theme_id, description: "{{ doc('root_theme_id') }}"}
      - {name: root_theme_name, description: "{{ doc('root_theme_name') }}"}
      - {name: color_count, description: Its different colors.}

  - name: lego_themes
    description: One row per theme. A theme at the top is its own parent and root.
    data_tests:
      - sortyard.unique_key:
          arguments: {columns: [theme_id]}
    columns:
      - {name: parent_theme_id, description: One level up.}
      - name: root_theme_id
        description: At the top, however many levels up.
        data_tests:
          - not_null: {name: every_theme_leads_up_to_a_root}
      - {name: theme_id, description: "{{ doc('theme_id') }}"}
      - {name: theme_name, description: "{{ doc('theme_name') }}"}
      - {name: parent_theme_name, description: "{{ doc('parent_theme_name') }}"}
      - {name: root_theme_name, description: "{{ doc('root_theme_name') }}"}
      - {name: depth, description: 1 for a theme at the top.}

  - name: lego_colors
    description: One row per color, with how much it is used.
    data_tests:
      - sortyard.unique_key:
          arguments: {columns: [color_id]}
    columns:
      - {name: piece_share, description: Its share of all pieces.}
      - {name: color_id, description: "{{ doc('color_id') }}"}
      - {name: color_name, description: "{{ doc('color_name') }}"}
      - {name: color_hex, description: "{{ doc('color_hex') }}"}
      - {name: is_transparent, description: Whether light passes through it.}
      - {name: set_count, description: "{{ doc('set_count') }}"}
      - {name: piece_count, description: "{{ doc('piece_count') }}"}

  - name: lego_parts
    description: One row per part, with how much it is used.
    data_tests:
      - sortyard.unique_key:
          arguments: {columns: [part_id]}
    columns:
      - {name: part_id, description: Rebrickable's part number.}
      - {name: part_name, description: Null for a part that only the inventories name.}
      - {name: part_category_id, description: Rebrickable's id of its category.}
      - {name: part_category_name, description: The name of that category.}
      - {name: set_count, description: "{{ doc('set_count') }}"}
      - {name: piece_count, description: "{{ doc('piece_count') }}"}

  - name: lego_set_colors
    description: One row per set and color in it. A high tf_idf marks a color that sets it apart.
    columns:
      - {name: tf, description: The color's share of the set's pieces.}
      - {name: idf, description: ln(sets with pieces / sets with this color).}
      - {name: set_id, description: "{{ doc('set_id') }}"}
      - {name: set_name, description: "{{ doc('set_name') }}"}
      - {name: color_id, description: "{{ doc('color_id') }}"}
      - {name: color_name, description: "{{ doc('color_name') }}"}
      - {name: piece_count, description: "{{ doc('piece_count') }}"}
      - {name: tf_idf, description: "{{ doc('tf_idf') }}"}

unit_tests:
  - name: a_rare_color_outweighs_one_that_every_set_has
    model: lego_set_colors
    given:
      - input: ref('int_lego__document_terms')
        rows:
          - {document_id: a, term: 4, term_count: 3}
          - {document_id: a, term: 5, term_count: 1}
          - {document_id: b, term: 4, term_count: 5}
      - {input: ref('stg_lego__sets'), rows: []}
      - {input: ref('stg_lego__colors'), rows: []}
    expect:
      rows:
        - {set_id: a, color_id: 4, tf: 0.75, tf_idf: 0}
        # ln(2) / 4
        - {set_id: a, color_id: 5, tf: 0.25, tf_idf: "0.17328679513998632"}
        - {set_id: b, color_id: 4, tf: 1, tf_idf: 0}

  - name: the_root_of_a_theme_lies_above_its_parent
    model: lego_themes
    given:
      - input: ref('stg_lego__themes')
        rows:
          - {theme_id: 1}
          - {theme_id: 2, parent_theme_id: 1}
          - {theme_id: 3, parent_theme_id: 2}
    expect:
      rows:
        - {theme_id: 1, parent_theme_id: 1, root_theme_id: 1}
        - {theme_id: 2, parent_theme_id: 1, root_theme_id: 1}
        - {theme_id: 3, parent_theme_id: 2, root_theme_id: 1}
