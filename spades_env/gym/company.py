from spades_env.gym.one_seat import OtherSeats as Company  # FORWARD  # noqa
