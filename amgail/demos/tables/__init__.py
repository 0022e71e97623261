"""From named columns with a row for each step, in whatever format, to episodes.

`plan` decides what each column means, `table` gathers the columns, and `splitting` cuts them into episodes.
"""
