sources:
  - name: lego
    description: Rebrickable's LEGO catalog. The publisher renews it daily.
    schema: raw
    config:
      tags: [lego]
      loaded_at_query: "{{ sortyard.loaded_at(this) }}"
    tables:
      - {name: colors, identifier: lego_colors}
      - {name: themes, identifier: lego_themes}
      - name: sets
        identifier: lego_sets
        config: &renewed_often
          freshness:
            warn_after: {count: 30, period: day}
      - {name: inventories, identifier: lego_inventories, config: *renewed_often}
      - {name: inventory_parts, identifier: lego_inventory_parts, config: *renewed_often}
      - {name: parts, identifier: lego_parts}
      - {name: part_categories, identifier: lego_part_categories}
      - {name: inventory_sets, identifier: lego_inventory_sets}
      - {name: minifigs, identifier: lego_minifigs}
      - {name: inventory_minifigs, identifier: lego_inventory_minifigs}
      - {name: elements, identifier: lego_elements}
      - {name: part_relationships, identifier: lego_part_relationships}
