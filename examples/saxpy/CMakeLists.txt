cmake_minimum_required(VERSION 3.18)
project(saxpy C)

find_package(breakeven REQUIRED)
breakeven_add_plugin(saxpy saxpy.c saxpy.cu)
