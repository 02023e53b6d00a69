# Temporal's dynamic configuration. The default of 20 polls a second delays each scheduled step.
history.transferProcessorMaxPollRPS:
  - value: 2000
