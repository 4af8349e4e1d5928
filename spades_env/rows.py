from spades_env.views import views_of as views_of  # FORWARD  # noqa
