"""The render stage: a model, a target and options become the files of a build folder."""
