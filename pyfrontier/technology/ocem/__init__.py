"""OCEM: a one-class support vector machine as a production frontier (Moragues, Aparicio and Esteve 2023)."""
