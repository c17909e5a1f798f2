"""The penalised selector and its oracle bounds."""
