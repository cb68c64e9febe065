models:
  - name: stg_lego__inventories
    description: One row per version of the inventory of a set or minifigure.
    data_tests:
      - sortyard.unique_key:
          arguments: {columns: [inventory_id]}

  - name: stg_lego__inventory_parts
    description: One row per inventory, part, color and whether the pieces are spare.
    columns:
      - name: color_id
        data_tests:
          - relationships:
              name: every_inventory_color_is_in_colors
              arguments: {to: ref('stg_lego__colors'), field: color_id}
