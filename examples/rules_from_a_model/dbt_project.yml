name: rules_from_a_model
config-version: 2
profile: rules_from_a_model

flags:
  send_anonymous_usage_stats: false
