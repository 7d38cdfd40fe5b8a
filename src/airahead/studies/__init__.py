"""The five papers as recipes for `airahead reproduce`.

A recipe is the module (or package) `airahead.studies.NAME`, for a NAME in `recipes.NAMES`. It defines `STUDY`:

    def run(lab: Lab) -> Findings:
        measured = Data(read_data(lab.folder(BEIJING), ReadOptions(timezone="Asia/Shanghai")))
        filled = interpolated(measured, HOUR)  # The paper's protocol, which carries a label for its leak.
        settings = {"epochs": lab.budget.pick(quick=1, standard=10, paper=200)}
        options = ModelOptions(targets=("pm25",), at=("Dongsi",), horizon=HOUR, settings=settings)
        trials = {data: Trial(data, "bekkar/cnn", "2016-05-01", options, every=HOUR) for data in (filled, measured)}
        done = lab.run(trials)  # The same keys, each with its Outcome.
        rmse = Comparison("RMSE", 12.921, done[filled].score("rmse"), done[measured].score("rmse"), ...)
        errors = Table("errors", "Error by station", done[filled].scores("station"))
        return Findings([rmse], [Section("Errors", "", [errors], leak=filled.leak)], left_out=["190 epochs."])

    STUDY = Study("CNN-LSTM for PM2.5", "Bekkar et al. (2021)", (BEIJING,), run)

- `recipes`: Study. `needs`: Need says where data lies, and `lab.folder(need)` is the folder that was found.
- `budgets`: `lab.budget.pick(quick=, standard=, paper=)`.
- `protocols`: Data is Readings with a label for its leak. Whatever reads the future or scores filled values is a
  transformation of Data (`forward_filled`, `interpolated`, or `Data(changed, leak="A sentence.")`), never a setting.
  The leak of all Data that a trial used is printed and put on the page with no further code.
- `trials`: Trial is one fit and its backtest. Outcome holds its `cases`, from which `scores(*by)`, `score(measure)`
  and `persistence` follow, and `held_back_mae`, the one figure here that a choice may rest on. A fit that diverged
  has a `failure`, no cases and scores of None; it is listed in the output with no further code.
  `Outcome.mean_of` is an equal-weight ensemble and `Outcome.pooled` joins stations or folds.
- `lab`: `lab.run(trials)` fits side by side, in the order given (so put the slowest first), and stores each result
  under a hash of all that decides it. `lab.fitted(trial)` is the trial's Forecaster. For other slow work,
  `lab.stored(name, depends_on, compute)` keeps a table in the same way, and `lab.tables` computes several side by
  side. Its tasks may run on another machine, so they are given all that they need, and never the lab.
- `airahead.report.findings`: what a recipe returns. Each Table is written as CSV too. A Figure holds a chart from
  `report.plots`, and a Matrix is a heat map.

The only figures written into a recipe are the paper's own, labelled as such. Nothing is chosen on test data.
"""
