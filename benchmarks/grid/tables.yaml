# Each grid is a recipe on data sets and seeds. `changes` hold for all its variants.

table2:
  - recipe: paper
    datasets: [rest14, laptop14]
    seeds: 3
    changes: &watched
      <<: &whole {ingest.dev_share: 0}  # Train on the whole training set, as published runs do.
      train.watch_test: true
    variants: &with_and_without
      "": {}
      no-views: &no_views
        views: {amr: false, dependency: false, constituency: false, semantic: false, knowledge: false}
        network.fusion: concat
  - {recipe: paper, datasets: [twitter], seeds: 1, changes: *watched, variants: *with_and_without}
  - {recipe: paper, datasets: [rest14], seeds: 1, variants: {with-dev: {train.watch_test: true}}}

causes:  # Why `paper` falls short.
  - recipe: paper
    datasets: [rest14]
    seeds: 3
    changes: *watched
    variants: {without-kg-loss: {train.losses.kg: 0.0}}

published:  # Needs the parses that docs/accuracy.md names, in runs/project/data/published/.
  - recipe: paper
    datasets: [rest14]
    seeds: 1
    changes: *watched
    variants:
      published:
        parse_dependency.path: data/published/bisyn
        parse_constituency.path: data/published/bisyn
        parse_amr.path: data/published/aparn
        runner.max_failed_share: 0.5  # Those files hold only the sentences that have aspects.

fast:  # One model answers for Rest14 and Laptop14.
  - recipe: fast
    datasets: [rest14]
    seeds: 3
    changes: &pooled {<<: *whole, ingest.pool: [laptop14], ingest.extra_tests: [arts, implicit]}
    variants: *with_and_without
  - {recipe: fast, datasets: [twitter, mams], seeds: 3, changes: *whole}

best:
  - {recipe: best, datasets: [rest14], seeds: 2, changes: *pooled, variants: *with_and_without}
  - {recipe: best, datasets: [rest14], seeds: 1, changes: *pooled, variants: {unjoined: {train.joined_share: 0.0}}}
  - {recipe: best, datasets: [twitter], seeds: 2, changes: *whole}
  - {recipe: best, datasets: [mams], seeds: 1, changes: *whole}

ablations:  # Tables 3 and 4. With `recipe: paper` they run on BERT.
  - recipe: quick
    datasets: [rest14]
    seeds: 3
    variants:
      "": {}
      no-views: *no_views
      concat-amr: {network.fusion: concat, views.knowledge: false, <<: &no_syn {views.dependency: false, views.constituency: false, views.semantic: false}}
      concat-syn: {network.fusion: concat, views.amr: false, views.knowledge: false}
      concat-kg: {network.fusion: concat, views.amr: false, <<: *no_syn}
      concat-amr+syn: {network.fusion: concat, views.knowledge: false}
      concat-amr+kg: {network.fusion: concat, <<: *no_syn}
      concat-syn+kg: {network.fusion: concat, views.amr: false}
      concat-amr+syn+kg: {network.fusion: concat}
      no-contrastive: {train.losses.beta: 0.0}
      no-syn-loss: {train.losses.syn: 0.0}
      no-amr-loss: {train.losses.amr: 0.0}
      no-kg-loss: {train.losses.kg: 0.0}
      random-graphs: {train.random_graphs: true}

graphs:  # What the typed graphs add to finding triplets.
  - recipe: small
    datasets: [aste_rest14]
    seeds: 5
    changes: &unseen {ingest.extra_tests: [aste_laptop14]}
    variants: &controls
      typed-graphs: {}
      no-graphs: &no_graphs {views.amr: false, views.dependency: false, views.constituency: false}
      random-graphs: {train.random_graphs: true}
      few-typed-graphs: &few {train.max_examples: 324, train.epochs: 20}  # About 200 sentences.
      few-no-graphs: {<<: [*few, *no_graphs]}
      few-random-graphs: {<<: *few, train.random_graphs: true}
  - {recipe: fast, datasets: [aste_rest14], seeds: 5, changes: *unseen, variants: *controls}
  - {recipe: small, datasets: [aste_laptop14], seeds: 5}
  - {recipe: fast, datasets: [aste_laptop14], seeds: 5}

few-examples:
  - recipe: fast
    datasets: [twitter]
    seeds: 1
    changes: {ingest.dev_share: 0.01}
    variants:
      50-from-encoder: {train.max_examples: 50}
      50-from-ready: {train.max_examples: 50, train.start_from: ready}
      200-from-encoder: {train.max_examples: 200}
      200-from-ready: {train.max_examples: 200, train.start_from: ready}
      1000-from-encoder: {train.max_examples: 1000, train.epochs: 4}
      1000-from-ready: {train.max_examples: 1000, train.epochs: 4, train.start_from: ready}
