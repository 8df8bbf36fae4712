"""`kbench advise`: whether models keep up, and what would make them cheaper, by measuring."""
