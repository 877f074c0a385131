"""`lastro lab scenarios`: makes a service's scenarios from a HAR file, an access log or an OpenAPI document."""
