# Laid over the functions of app.py. No concurrency is set here: that is the throttle of ops, and no deploy moves it.
Globals:
  Function:
    Environment:
      Variables:
        PRICEDAWN_STAGE: !Ref Stage
        PRICEDAWN_TABLE: !Sub pricedawn-${Stage}
        PRICEDAWN_BUCKET: !Sub pricedawn-${Stage}-${AWS::AccountId}-${AWS::Region}
        PRICEDAWN_CRAWL_QUEUE: !Ref CrawlQueue
        PRICEDAWN_WORK_QUEUE: !Ref WorkQueue
        PRICEDAWN_MORNING_QUEUE: !Ref MorningQueue
        PRICEDAWN_DEAD_LETTER_QUEUE: !Ref DeadLetterQueue
        PRICEDAWN_WEB_URL: !GetAtt Api.ApiEndpoint

Resources:
  Dispatcher:
    DependsOn: DispatcherLogs
    Properties:
      FunctionName: !Sub pricedawn-${Stage}-dispatcher
      Role: !GetAtt DispatcherRole.Arn
      MemorySize: 512
      Timeout: 55
      Events:
        DispatcherEvent:
          Properties: {Name: !Sub "pricedawn-${Stage}-dispatcher"}

  DispatcherRetries: # the next minute is the retry
    Type: AWS::Lambda::EventInvokeConfig
    Properties:
      FunctionName: !Ref Dispatcher
      Qualifier: $LATEST
      MaximumRetryAttempts: 0
      MaximumEventAgeInSeconds: 60

  Fetcher:
    DependsOn: FetcherLogs
    Properties:
      FunctionName: !Sub pricedawn-${Stage}-fetcher
      Role: !GetAtt FetcherRole.Arn
      MemorySize: !Ref FetcherMemory
      Timeout: 900
      EphemeralStorage: {Size: 1536} # each host of a shard may be spooling a sitemap of 50 MiB
      VpcConfig: !If
        - HasSubnets
        - SubnetIds: !Split [",", !Ref FetcherSubnets]
          SecurityGroupIds: !Split [",", !Ref FetcherSecurityGroups]
        - !Ref AWS::NoValue
      Events:
        FetcherSqsEventSource:
          Properties: {Queue: !GetAtt CrawlQueue.Arn, FunctionResponseTypes: [ReportBatchItemFailures]}

  Worker:
    DependsOn: WorkerLogs
    Properties:
      FunctionName: !Sub pricedawn-${Stage}-worker
      Role: !GetAtt WorkerRole.Arn
      MemorySize: 3008 # the most that a new account is allowed
      Timeout: 900
      Events:
        WorkerSqsEventSource:
          Properties: {Queue: !GetAtt WorkQueue.Arn, FunctionResponseTypes: [ReportBatchItemFailures]}

  Morning:
    DependsOn: MorningLogs
    Properties:
      FunctionName: !Sub pricedawn-${Stage}-morning
      Role: !GetAtt MorningRole.Arn
      MemorySize: 3008
      Timeout: 900
      Events:
        MorningSqsEventSource:
          Properties: {Queue: !GetAtt MorningQueue.Arn, FunctionResponseTypes: [ReportBatchItemFailures]}

  Web:
    DependsOn: WebLogs
    Properties:
      FunctionName: !Sub pricedawn-${Stage}-web
      Role: !GetAtt WebRole.Arn
      MemorySize: 1769 # one whole core
      Timeout: 29 # API Gateway waits no longer

  DispatcherLogs:
    <<: &logs
      Type: AWS::Logs::LogGroup
      DeletionPolicy: Delete
      UpdateReplacePolicy: Delete
    Properties:
      LogGroupName: !Sub /aws/lambda/pricedawn-${Stage}-dispatcher
      RetentionInDays: !Ref LogDays

  FetcherLogs:
    <<: *logs
    Properties:
      LogGroupName: !Sub /aws/lambda/pricedawn-${Stage}-fetcher
      RetentionInDays: !Ref LogDays

  WorkerLogs:
    <<: *logs
    Properties:
      LogGroupName: !Sub /aws/lambda/pricedawn-${Stage}-worker
      RetentionInDays: !Ref LogDays

  MorningLogs:
    <<: *logs
    Properties:
      LogGroupName: !Sub /aws/lambda/pricedawn-${Stage}-morning
      RetentionInDays: !Ref LogDays

  WebLogs:
    <<: *logs
    Properties:
      LogGroupName: !Sub /aws/lambda/pricedawn-${Stage}-web
      RetentionInDays: !Ref LogDays
