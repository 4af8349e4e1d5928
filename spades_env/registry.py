from spades_env import GYMNASIUM_ID as GYMNASIUM_ID  # FORWARD  # noqa
