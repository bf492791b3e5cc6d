"""`align_amr`: concepts and relations to words, after LEAMR (Blodgett and Schneider 2021)."""
