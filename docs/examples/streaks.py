import random

TRIALS = 100_000
lucky = 0
longest = []
for _ in range(TRIALS):
    run = best = 0
    for _ in range(20):
        run = run + 1 if random.random() < 0.5 else 0
        best = max(best, run)
    lucky += best >= 5
    longest.append(best)
print(f"Five heads in a row: {lucky / TRIALS:.4%}")
print("Longest run, on average:", sum(longest) / len(longest))
