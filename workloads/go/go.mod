module cgbench/go-service

go 1.18
