# The version in dbt_project.yml must be the same.
__version__ = "0.2.0"
