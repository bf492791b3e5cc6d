# Rebuilds and scores the bundled models, from the public data in $CMVFUSE_DATA_MIRROR.
# Each lands in out/NAME, or out/NAME/trained. To ship one, copy its files into ../src/cmvfuse/bundled/NAME.
vars:
  - run: python -m cmvfuse.pipeline.rebuild
  - sentiment: python -m rebuild.sentiment
  - workers: 4  # Processes that label and parse the reviews, on one GPU.

stages:
  syntax_corpus:
    cmd: ${run}.syntax prepare --mirror "$CMVFUSE_DATA_MIRROR" --out out/syntax_corpus.json.gz
    deps: [../pipeline/rebuild/syntax/corpus.py, ../pipeline/imported/corpora]
    outs: [out/syntax_corpus.json.gz]

  syntax_teacher:
    cmd:
      - ${run}.syntax train --teacher --corpus out/syntax_corpus.json.gz --out out/syntax_teacher
      - ${run}.syntax teach --teacher out/syntax_teacher --corpus out/syntax_corpus.json.gz --out out/syntax_taught.json.gz
    deps: [out/syntax_corpus.json.gz, ../pipeline/rebuild/syntax, ../pipeline/biaffine]
    outs: [out/syntax_teacher, out/syntax_taught.json.gz]

  syntax:
    cmd:
      - ${run}.syntax train --corpus out/syntax_taught.json.gz --out out/biaffine
      - ${run}.syntax score --mirror "$CMVFUSE_DATA_MIRROR" --model out/biaffine --out scores/biaffine.json
    deps: [out/syntax_taught.json.gz, ../pipeline/rebuild/syntax, ../pipeline/biaffine]
    outs: [out/biaffine]
    metrics: [scores/biaffine.json]

  aligner:
    cmd:
      - ${run}.aligner train --out out/aligner
      - ${run}.aligner score --model out/aligner --out scores/aligner.json
    deps: [../pipeline/rebuild/aligner, ../pipeline/amr/alignment]
    outs: [out/aligner]
    metrics: [scores/aligner.json]

  amr:
    cmd:
      - ${run}.amr prepare --mirror "$CMVFUSE_DATA_MIRROR" --out out/amr_pairs
      - ${run}.amr train --data out/amr_pairs --out out/amr
      - ${run}.amr score --mirror "$CMVFUSE_DATA_MIRROR" --model out/amr --aligner out/aligner --out scores/amr.json
    deps: [out/aligner, ../pipeline/rebuild/amr, ../pipeline/amr]
    outs: [out/amr_pairs, out/amr]
    metrics: [scores/amr.json]

  knowledge:
    cmd: ${run}.knowledge score --mirror "$CMVFUSE_DATA_MIRROR" --out scores/knowledge.json
    deps: [../pipeline/rebuild/knowledge, ../pipeline/knowledge/table, ../pipeline/knowledge]
    metrics: [scores/knowledge.json]

  knowledge_table:
    wdir: ..
    cmd: ${sentiment} knowledge --out rebuild/out/knowledge_table
    deps: [pipeline/knowledge/table]
    outs: [rebuild/out/knowledge_table]

  reviews:
    wdir: ..
    cmd: >-
      ${sentiment} gather --mirror "$CMVFUSE_DATA_MIRROR" --table rebuild/out/knowledge_table
      --out rebuild/out/reviews
    deps:
      - rebuild/out/knowledge_table
      - rebuild/reviews
      - rebuild/sentiment/sources.py
      - rebuild/sentiment/variants.py
      - pipeline/ingest
    outs: [rebuild/out/reviews]

  teacher:
    wdir: ..
    cmd: ${sentiment} train teacher --features rebuild/out/reviews --out rebuild/out/teacher
    deps: [rebuild/out/reviews, rebuild/sentiment/recipes.py, model]
    outs: [rebuild/out/teacher/trained]

  taught_reviews:
    wdir: ..
    cmd: >-
      ${sentiment} teach --features rebuild/out/reviews --teacher rebuild/out/teacher/trained
      --workers ${workers} --out rebuild/out/taught_reviews
    deps: [rebuild/out/reviews, rebuild/out/teacher/trained, rebuild/sentiment/teaching.py]
    outs: [rebuild/out/taught_reviews]

  parsed_reviews:  # By the parser that is bundled, since that is the one that the models will run with.
    wdir: ..
    cmd: >-
      ${sentiment} parse --features rebuild/out/taught_reviews --workers ${workers}
      --out rebuild/out/parsed_reviews
    deps: [rebuild/out/taught_reviews, src/cmvfuse/bundled/biaffine]
    outs: [rebuild/out/parsed_reviews]

  model:
    foreach: [ready, small, small-no-views]
    do:
      wdir: ..
      cmd:
        - ${sentiment} train ${item} --features rebuild/out/parsed_reviews --out rebuild/out/${item}
        - >-
          ${sentiment} score --model rebuild/out/${item}/trained --features rebuild/out/parsed_reviews
          --out rebuild/scores/${item}.json
      deps: [rebuild/out/parsed_reviews, rebuild/sentiment/recipes.py, model]
      outs:
        - rebuild/out/${item}/trained
      metrics:
        - rebuild/scores/${item}.json
