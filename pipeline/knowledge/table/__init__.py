"""`train_knowledge`: a table of word vectors, from WordNet or from what the user brings."""
