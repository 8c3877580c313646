Resources:
  Dashboard:
    Type: AWS::CloudWatch::Dashboard
    Properties:
      DashboardName: !Sub pricedawn-${Stage}-${AWS::Region}
      DashboardBody: !Sub |
        {
          "start": "-PT24H",
          "widgets": [
            {"type": "metric", "width": 12, "height": 6, "properties": {
              "title": "Pages read today", "region": "${AWS::Region}", "stat": "Maximum", "period": 60, "metrics": [
                ["pricedawn", "PagesToday", "service", "pricedawn-${Stage}"]]}},
            {"type": "metric", "width": 12, "height": 6, "properties": {
              "title": "Refusals (429) today", "region": "${AWS::Region}", "stat": "Maximum", "period": 60, "metrics": [
                ["pricedawn", "RefusalsToday", "service", "pricedawn-${Stage}"]]}},
            {"type": "metric", "width": 12, "height": 6, "properties": {
              "title": "Queue depth", "region": "${AWS::Region}", "stat": "Maximum", "period": 60, "metrics": [
                ["AWS/SQS", "ApproximateNumberOfMessagesVisible", "QueueName", "${CrawlQueue.QueueName}"],
                ["AWS/SQS", "ApproximateNumberOfMessagesVisible", "QueueName", "${WorkQueue.QueueName}"],
                ["AWS/SQS", "ApproximateNumberOfMessagesVisible", "QueueName", "${MorningQueue.QueueName}"],
                ["AWS/SQS", "ApproximateNumberOfMessagesVisible", "QueueName", "${DeadLetterQueue.QueueName}"]]}},
            {"type": "metric", "width": 12, "height": 6, "properties": {
              "title": "Shards in flight", "region": "${AWS::Region}", "stat": "Maximum", "period": 60, "metrics": [
                ["pricedawn", "ShardsInFlight", "service", "pricedawn-${Stage}"],
                ["AWS/Lambda", "ConcurrentExecutions", "FunctionName", "${Fetcher}"]]}},
            {"type": "metric", "width": 12, "height": 6, "properties": {
              "title": "Trouble", "region": "${AWS::Region}", "stat": "Sum", "period": 60, "metrics": [
                ["pricedawn", "Failures", "service", "pricedawn-${Stage}"],
                ["pricedawn", "BlindSites", "service", "pricedawn-${Stage}", {"stat": "Maximum"}],
                ["pricedawn", "Sheddings", "service", "pricedawn-${Stage}"],
                ["AWS/DynamoDB", "WriteThrottleEvents", "TableName", "pricedawn-${Stage}"]]}},
            {"type": "metric", "width": 12, "height": 6, "properties": {
              "title": "DynamoDB units", "region": "${AWS::Region}", "stat": "Sum", "period": 60, "metrics": [
                ["AWS/DynamoDB", "ConsumedWriteCapacityUnits", "TableName", "pricedawn-${Stage}"],
                ["AWS/DynamoDB", "ConsumedReadCapacityUnits", "TableName", "pricedawn-${Stage}"]]}}
          ]
        }
