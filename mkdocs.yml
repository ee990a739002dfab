# The manual as a site. `.ci/run site` builds it with the pinned version of MkDocs.
site_name: The Coset manual
site_dir: build/site
use_directory_urls: false # so that the pages open from a disk too
theme:
  name: readthedocs
  highlightjs: false # which would be loaded from another host
hooks:
  - docs/site_hooks.py
exclude_docs: |
  site_hooks.py
  __pycache__/
not_in_nav: /repository/
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

nav:
  - Start:
      - README.md
      - installing.md
      - concepts.md
      - cutoff.md
  - Guides:
      - dynamics.md
      - fermions.md
      - vqe.md
      - gradients.md
      - many_runs.md
      - checkpoints.md
      - clusters.md
      - kokkos.md
  - Reference:
      - options.md
      - command.md
      - python.md
      - library.md
      - circuits.md
      - gates.md
      - noise_models.md
      - formats.md
      - sums.md
      - sorting.md
      - collectives.md
      - tables.md
      - promises.md
      - glossary.md
  - Measurements:
      - accuracy.md
      - performance.md
      - comparing.md
      - challenges.md
  - Development:
      - building.md
      - architecture.md
      - contributing.md
