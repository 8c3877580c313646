Resources:
  CrawlQueue:
    Type: AWS::SQS::Queue
    DeletionPolicy: Delete
    UpdateReplacePolicy: Delete
    Properties:
      QueueName: !Sub pricedawn-${Stage}-crawl
      # A throttled message is received once in each visibility timeout, so it expires before its fifth time, and a
      # concurrency of 0 makes no dead letters. A message that fails is made visible again after a minute.
      <<: &queue
        SqsManagedSseEnabled: true
        VisibilityTimeout: 5400 # six times the functions' timeout
        MessageRetentionPeriod: 10800
        RedrivePolicy:
          deadLetterTargetArn: !GetAtt DeadLetterQueue.Arn
          maxReceiveCount: 5

  WorkQueue:
    Type: AWS::SQS::Queue
    DeletionPolicy: Delete
    UpdateReplacePolicy: Delete
    Properties:
      QueueName: !Sub pricedawn-${Stage}-work
      <<: *queue

  MorningQueue:
    Type: AWS::SQS::Queue
    DeletionPolicy: Delete
    UpdateReplacePolicy: Delete
    Properties:
      QueueName: !Sub pricedawn-${Stage}-morning
      <<: *queue

  DeadLetterQueue:
    Type: AWS::SQS::Queue
    DeletionPolicy: Delete
    UpdateReplacePolicy: Delete
    Properties:
      QueueName: !Sub pricedawn-${Stage}-dead-letters
      SqsManagedSseEnabled: true
      MessageRetentionPeriod: 1209600
