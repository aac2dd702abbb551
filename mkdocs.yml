# There is no nav: every page under docs/ is listed, by its title.
site_name: Gamete
theme:
  name: material
  font: false
  features: [content.code.copy]
validation:
  anchors: warn
markdown_extensions:
  - pymdownx.superfences
  - toc:
      permalink: true
      toc_depth: 3
hooks: [scripts/reference.py]
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            docstring_options: { warnings: false } # Types come from annotations.
            docstring_section_style: list
            filters: ["!^_", "!^(bind|start|draw|pack|pack_stack|unpacker|taking_entries|own_arguments|alleles|equal_values|feature_.*|repair_steps)$"]
            heading_level: 3
            merge_init_into_class: true
            separate_signature: true
            show_bases: false
            show_root_full_path: false
            show_root_heading: true
            show_source: false
