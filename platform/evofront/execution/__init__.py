"""Where the evaluator runs: in this process or in Ray actors."""
