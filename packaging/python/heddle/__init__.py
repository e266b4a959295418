"""Holds an installation of Heddle. Programs use it through OpenCL or CUDA, not by importing it."""
