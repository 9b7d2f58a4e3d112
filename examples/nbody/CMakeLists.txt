cmake_minimum_required(VERSION 3.18)
project(nbody C)

find_package(breakeven REQUIRED)
breakeven_add_plugin(nbody nbody.c nbody.cu)
