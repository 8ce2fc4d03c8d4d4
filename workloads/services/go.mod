module services

go 1.22
