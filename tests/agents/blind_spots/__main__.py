from argparse import ArgumentParser

from spades_env.agents import load_agent
from tests.agents.blind_spots.problems import problems, solved

parser = ArgumentParser(description="How often agents find the one right answer.")
parser.add_argument("agents", nargs="+")
parser.add_argument("--seed", type=int, default=3026)
parser.add_argument("--each", type=int, default=20, help="problems of each kind")
arguments = parser.parse_args()

agents = [load_agent(name) for name in arguments.agents]
print("posed", *arguments.agents)
rows = []
for kind, posed in problems(arguments.seed, arguments.each).items():
    rows.append([len(posed), *(solved(agent, posed) for agent in agents)])
    print(*(f"{number:5}" for number in rows[-1]), kind, flush=True)
print(*(f"{sum(column):5}" for column in zip(*rows, strict=True)), "in all")
