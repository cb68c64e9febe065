models:
  - name: int_lego__set_parts
    description: >
      One row per set, part and color. By default a set is its latest inventory without spare
      pieces. The `published` corpus sums all versions, counts spares, and merges colors that
      share their rgb and transparency.

  - name: int_lego__document_terms
    description: One row per set and color, as a document and a term.

  - name: int_lego__topic_terms
    description: One row per set and term that the topics read, or one for a set without pieces.

  - name: int_lego__cluster_terms
    description: One row per set and color, or one for a set without pieces.
    config: {materialized: view}

unit_tests:
  - name: a_set_is_its_latest_inventory_without_spares
    model: int_lego__set_parts
    overrides:
      vars: {lego_corpus: default}
    given: &one_set_in_two_versions
      - input: ref('stg_lego__sets')
        rows: [{set_id: a}]
      - input: ref('stg_lego__inventories')
        rows:
          - {inventory_id: 1, inventory_version: 1, set_id: a}
          - {inventory_id: 2, inventory_version: 2, set_id: a}
          - {inventory_id: 3, inventory_version: 1, set_id: fig-1}
      - input: ref('stg_lego__colors')
        rows:
          - {color_id: 0, color_hex: "#05131D", is_transparent: false}
          - {color_id: 9999, color_hex: "#05131D", is_transparent: false}
      - input: ref('stg_lego__inventory_parts')
        rows:
          - {inventory_id: 1, part_id: p, color_id: 0, piece_count: 1, is_spare: false}
          - {inventory_id: 2, part_id: p, color_id: 0, piece_count: 2, is_spare: false}
          - {inventory_id: 2, part_id: p, color_id: 0, piece_count: 4, is_spare: true}
          - {inventory_id: 2, part_id: p, color_id: 9999, piece_count: 8, is_spare: false}
          - {inventory_id: 3, part_id: p, color_id: 0, piece_count: 16, is_spare: false}
    expect:
      rows: [{set_id: a, color_id: 0, piece_count: 2}]

  - name: the_published_corpus_sums_versions_spares_and_like_colors
    model: int_lego__set_parts
    overrides:
      vars: {lego_corpus: published}
    given: *one_set_in_two_versions
    expect:
      rows: [{set_id: a, color_id: 0, piece_count: 15}]
