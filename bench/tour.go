package main

func tour(*lab) {}
