site_name: spades-env
site_description: Spades for reinforcement learning, and for people
use_directory_urls: false  # so that the pages also open from the disk
strict: true
hooks: [scripts/docs_hooks.py]

theme:
  name: readthedocs
  highlightjs: false  # it would be loaded from another host
extra_css: [style.css]

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [.]
          options:
            heading_level: 3
            docstring_options: {returns_multiple_items: false, returns_named_value: false}
            show_root_heading: true
            show_root_full_path: false
            show_source: false
            show_bases: false
            inherited_members: true
            merge_init_into_class: true
            separate_signature: true
            members_order: source
            filters: ["!^_"]

markdown_extensions:
  - pymdownx.highlight: {noclasses: true}
  - pymdownx.superfences
  - toc: {permalink: true, toc_depth: 3}

validation:
  omitted_files: warn
  unrecognized_links: warn
  absolute_links: warn
  anchors: warn

# The source files that pages link to. scripts/docs_hooks.py makes a page of each.
not_in_nav: /source/

nav:
  - Home: index.md
  - Tutorials:
      - tutorials/play.md
      - tutorials/train.md
      - tutorials/extend.md
  - For players:
      - rules.md
      - table.md
      - web.md
      - real-table.md
      - coach.md
      - bots.md
      - files.md
  - For researchers:
      - Environments:
          - environment.md
          - observations.md
          - gymnasium.md
          - batch.md
          - speed.md
      - Training:
          - training.md
          - baselines.md
          - networks.md
          - algorithms.md
          - imitation.md
      - Agents:
          - agents.md
          - evaluation.md
          - model-card.md
          - the-search.md
          - protocol.md
          - records.md
  - For hosts:
      - hosting.md
  - For contributors:
      - contributing.md
      - changelog.md
  - Reference:
      - commands.md
      - api.md
      - glossary.md
