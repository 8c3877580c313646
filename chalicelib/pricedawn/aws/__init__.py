"""The runtime on AWS: Lambda, SQS, DynamoDB, S3 and SES."""
