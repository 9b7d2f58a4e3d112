cmake_minimum_required(VERSION 3.18)
project(stencil C)

find_package(breakeven REQUIRED)
breakeven_add_plugin(stencil stencil.c stencil.cu)
