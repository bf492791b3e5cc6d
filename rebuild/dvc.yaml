# Rebuilds and scores the bundled models, from the public data in $CMVFUSE_DATA_MIRROR.
# Each lands in out/NAME. To ship one, copy its files into ../src/cmvfuse/bundled/NAME.
vars:
  - run: python -m cmvfuse.pipeline.rebuild

stages:
  syntax_corpus:
    cmd: ${run}.syntax prepare --mirror "$CMVFUSE_DATA_MIRROR" --out out/syntax_corpus.json.gz
    deps: [../pipeline/rebuild/syntax/corpus.py, ../pipeline/imported/corpora]
    outs: [out/syntax_corpus.json.gz]

  syntax:
    cmd:
      - ${run}.syntax train --corpus out/syntax_corpus.json.gz --out out/biaffine
      - ${run}.syntax score --mirror "$CMVFUSE_DATA_MIRROR" --model out/biaffine --out scores/biaffine.json
    deps: [out/syntax_corpus.json.gz, ../pipeline/rebuild/syntax, ../pipeline/biaffine]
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

  sentiment:  # On the parsers that are bundled, since those are the ones that it will run with.
    cmd:
      - cd .. && python -m benchmarks.grid run ready --results rebuild/scores/sentiment
      - mkdir -p out && cp -R ../runs/project/trained out/sentiment
    deps:
      - ../benchmarks/grid/tables.yaml
      - ../src/cmvfuse/project/recipes.yaml
      - ../src/cmvfuse/bundled/biaffine
      - ../model
    outs: [out/sentiment, scores/sentiment]
