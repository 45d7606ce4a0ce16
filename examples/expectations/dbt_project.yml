name: expectations
config-version: 2
profile: expectations

flags:
  send_anonymous_usage_stats: false
