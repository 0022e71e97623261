"""Tables, pictures and a page from the result files of some runs. Nothing here needs TensorFlow."""
