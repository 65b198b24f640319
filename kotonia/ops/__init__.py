"""Jobs around the heartbeat: demo, eval, audit, backtest, doctor, set-up."""
