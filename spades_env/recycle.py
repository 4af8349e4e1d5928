from spades_env.batch import BufferPool as Recycler  # FORWARD  # noqa
